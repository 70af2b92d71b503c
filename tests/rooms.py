"""A test that is open, and learners who use its port as their page does."""

import socket
import ssl

import httpx2
from sittings import WITHOUT_MODELS

from rotstift.project import results
from rotstift.project.giving import codes, preparing
from rotstift.project.giving.design import ImitationTest
from rotstift.project.giving.sentences import parse_sentences
from rotstift.web import OpenTest

LINES = ["Der Zug fährt um acht Uhr ab.", "Wir kochen heute eine Suppe.", "Mein Bruder sucht eine neue Wohnung."]
TIMES = {"display_ms": 3251, "pause_ms": 2349, "answer_ms": 4321, "first_key_ms": 700}
MEASURED = TIMES | {"cut_off": False, "window_leavings": 2, "away_ms": 900, "reloads": 0}
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # saves loading the system's certificates for each client


class Browser:
    def __init__(self, client, **entry):
        self.client, self.session, self.requests = client, "", 0
        self.standpoint = self.post("/enter", **entry).raise_for_status().json()
        self.session = self.standpoint["session"]

    def post(self, path, **values):
        return self.client.post(path, json={"session": self.session} | values, headers={"connection": "close"})

    def next(self, again=False):
        self.requests += not again
        return self.post("/next", request=f"{self.session}{self.requests}").raise_for_status().json()

    def answer(self, turn, text, **measured):
        request = f"{self.session}{self.requests + 1}"
        return self.post("/answer", trial=turn["trial"], text=text, measured=MEASURED | measured, request=request)

    def repeat(self, count=3, text=None):
        turns = []
        for _ in range(count):
            turns.append(self.next())
            self.answer(turns[-1], text or turns[-1]["sentence"]).raise_for_status()
        return [turn["sentence"] for turn in turns]


class Room:
    def __init__(self, stack, path, lines=LINES, recordings=None, **design):
        test = ImitationTest(parse_sentences(lines), **{"language": "de"} | design)
        self.project = stack.enter_context(preparing.create(path, test, recordings, **WITHOUT_MODELS))
        self.codes = codes.add_codes(self.project, ["Anastasia", "Bo"])
        self.opened = stack.enter_context(OpenTest(self.project))
        self.client = stack.enter_context(httpx2.Client(base_url=self.opened.address, trust_env=False, verify=NO_TLS))

    def enter(self, name="Anastasia"):
        return Browser(self.client, code=self.codes[name])

    def announce(self, path, length):
        """Return how the reply to a request begins, of whose body nothing is sent."""
        with socket.create_connection(("127.0.0.1", self.opened.port)) as raw:
            raw.sendall(f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {length}\r\n\r\n".encode())
            return raw.recv(12)

    def grades(self):
        found = results(self.project)
        return [(own.item, own.text, grade.value) for own, grade in zip(found.responses, found.grades, strict=True)]
