import re
import socket
import ssl
from importlib.resources import files

import httpx2
import pytest

from rotstift.errors import InputError
from rotstift.project import double_rating
from rotstift.web import Listener, share
from rotstift.web.routing.routes import Access
from rotstift.web.serving import certificates
from rotstift.web.serving.server import ROUTES

EVERY = [("POST" if "POST" in route.methods else "GET", route.path, route.access) for route in ROUTES]
EVERY.append(("GET", "/static/forms.js", Access.RATER))
FOR_RATERS = {"/", "/next", "/grade", "/decide", "/undo", "/answers", "/search", "/contradictions", "/static/forms.js"}
FOR_RATERS |= {"/variants", "/audio", "/transcript", "/recordings/status"}


def statuses(client, routes, **options):
    return {client.request(method, path, **options).status_code for method, path, _ in routes}


@pytest.fixture
def rater(desk, client):
    return client(desk.project.raters.new_link(desk.project.raters.add("B")))


@pytest.mark.parametrize("options", [{}, {"params": {"key": "guessed"}}, {"headers": {"cookie": "rotstift-8000="}}])
def test_every_route_needs_a_link(client, options):
    assert statuses(client(), EVERY, **options) == {403}


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://example.org"},
        {"origin": "http://127.0.0.1:8001"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site", "sec-fetch-mode": "no-cors"},
    ],
)
def test_every_route_refuses_another_origin(owner, headers):
    assert statuses(owner, EVERY, headers=headers) == {403}


def test_every_route_refuses_another_host(owner):
    assert statuses(owner, EVERY, headers={"host": "example.org:8000"}) == {400}


def test_rater_reaches_the_grading_pages_only(rater):
    assert {path for _, path, access in EVERY if access is Access.RATER} == FOR_RATERS
    assert statuses(rater, [route for route in EVERY if route[1] not in FOR_RATERS]) == {403}


def test_rater_sees_no_learners_name(rater):
    for path in ("/", "/next", "/grade?item=4&more=1", "/answers?item=1", "/search?q=e", "/contradictions"):
        page = rater.get(path)
        assert (page.status_code, "Demo 0" in page.text) == (200, False)


def test_rater_cannot_reach_anothers_item(desk, rater):
    desk.project.define([], {"Wohnort": "owner"})
    sheet, own = desk.project.sheet("Wohnort"), desk.project.sheet("Grund").answers[0].id
    foreign = sheet.answers[0].id
    for path in (
        "/grade?item=1",
        "/answers?item=1",
        f"/grade?answer={foreign}",
        f"/grade?queue=audit&answer={foreign}",
    ):
        assert rater.get(path).status_code == 403
    for form in ({}, {"queue": "second"}, {"queue": "audit"}, {"answer": own, "pull": foreign}):
        assert rater.post("/decide", data={"answer": foreign, "grade": 1} | form).status_code == 403
    assert rater.post("/decide", data={"answer": own, "confirm": 1, "follower": foreign}).status_code == 400
    assert "Leipzig" not in rater.get("/search?q=leip").text
    assert desk.project.store.value("SELECT count(*) FROM decisions") == 0

    double_rating.draw(desk.project, 1000)
    assert rater.post("/decide", data={"answer": foreign, "grade": 1, "queue": "second"}).status_code == 200


def test_revoked_or_replaced_link_stops_working_at_once(desk, client, owner):
    rater = desk.project.raters.add("B")
    first = client(desk.project.raters.new_link(rater))
    secret = desk.project.raters.new_link(rater)
    second = client(secret)
    assert (first.get("/").status_code, second.get("/").status_code) == (403, 200)
    assert secret.encode() not in desk.project.path.read_bytes()
    owner.post("/raters/revoke", data={"rater": rater})
    assert second.get("/").status_code == 403


def test_refusal_has_its_styles_and_strangers_get_no_other_file(client):
    stranger = client()
    needed = re.findall('(?:href|src)="(.*?)"', stranger.get("/", params={"key": "revoked"}).text)
    served = {f"/static/{file.name}" for file in files("rotstift.web").joinpath("static").iterdir()}
    assert "/static/base.css" in needed
    assert {path for path in served if stranger.get(path).status_code != 403} == set(needed)
    assert {stranger.get(path).status_code for path in needed} == {200}
    assert {stranger.post(path).status_code for path in needed} == {403}


def test_link_leaves_the_address_and_becomes_a_guarded_cookie(desk, client):
    response = client().get("/", params={"key": desk.secret}, follow_redirects=False)
    assert response.headers["location"] == "/"
    assert "HttpOnly" in response.headers["set-cookie"]
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_upload_past_the_limit_is_refused_unread(owner):
    assert owner.post("/upload", headers={"content-length": str(2**40)}).status_code == 413


def test_page_listens_on_loopback_only(desk):
    listener = Listener(desk)
    assert listener._socket.getsockname()[0] == "127.0.0.1"
    listener.stop()


def test_network_is_encrypted_and_admits_raters_only(desk):
    sharing = share(desk, "127.0.0.1", 0)
    secret = desk.project.raters.new_link(desk.project.raters.add("B"))
    trusting = ssl.create_default_context(cafile=certificates.self_signed("127.0.0.1")[0])
    with httpx2.Client(verify=trusting, follow_redirects=True, trust_env=False) as browser:
        assert browser.get(sharing.listener.link(desk.secret)).status_code == 403
        page = browser.get(sharing.listener.link(secret))
        assert (page.status_code, "Secure" in page.history[0].headers["set-cookie"]) == (200, True)
        with pytest.raises(httpx2.TransportError):
            browser.get(sharing.listener.address.replace("https", "http"))
    sharing.listener.stop()


def test_institutions_certificate_is_used_and_a_wrong_one_explained(desk, owner):
    own = certificates.self_signed("localhost")[0]
    form = {"host": "localhost", "port": 0}
    refused = owner.post("/share", data=form, files={"certificate": ("server.pem", b"no certificate")})
    assert (refused.status_code, "server.pem" in refused.text, desk.sharing) == (400, True, None)
    page = owner.post("/share", data=form, files={"certificate": ("server.pem", own.read_bytes())})
    assert certificates.fingerprint(own, own) in page.text


def test_port_in_use_is_explained(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="cannot be used"):
        Listener(desk, taken.getsockname()[1])


def test_raters_link_does_not_turn_the_owner_into_that_rater(desk, owner):
    secret = desk.project.raters.new_link(desk.project.raters.add("B"))
    assert owner.get("/", params={"key": secret}).status_code == 409
    assert owner.get("/learners").status_code == 200


def test_rater_cannot_undo_in_an_item_that_went_to_someone_else(desk, rater):
    rater.post("/decide", data={"answer": desk.project.sheet("Grund").answers[0].id, "grade": 1})
    desk.project.define([], {"Grund": "owner"})
    assert (rater.post("/undo").status_code, sum(len(sheet.decided) for sheet in desk.project.included)) == (403, 1)
