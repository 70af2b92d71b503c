"""A page's form, filled in and sent as a browser would, without a browser."""

import html
import re
from html.parser import HTMLParser


class Form(HTMLParser):
    """The form that posts to `action`. `values` has what a browser would send if nothing were changed."""

    def __init__(self, client, path, action=None, **headers):
        super().__init__()
        self._client, self._action, self._headers = client, action or path.partition("?")[0], headers
        self._inside, self._list, self._area = False, "", ""
        self.values, self.options = {}, {}
        self.page = client.get(path, headers=headers)
        self.feed(self.page.text)

    def handle_starttag(self, tag, attrs):
        found = dict(attrs)
        if tag == "form":
            self._inside = found.get("action") == self._action
        elif not self._inside:
            return
        elif tag == "input" and found.get("type") == "checkbox":
            self.values |= {found["name"]: "on"} if "checked" in found else {}
        elif tag == "input" and found.get("type") != "file":
            self.values[found["name"]] = found.get("value", "")
        elif tag == "textarea":
            self._area, self.values[found["name"]] = found["name"], ""
        elif tag == "select":
            self._list = found["name"]
        elif tag == "option" and self._list:
            self.options.setdefault(self._list, []).append(found["value"])
            if "selected" in found or self._list not in self.values:
                self.values[self._list] = found["value"]

    def handle_data(self, data):
        if self._area:
            self.values[self._area] += data.replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._area = ""
        self._list = "" if tag == "select" else self._list

    def send(self, changes=(), files=None, **headers):
        """A change to None unticks a checkbox."""
        data = {name: value for name, value in (self.values | dict(changes)).items() if value is not None}
        return self._client.post(self._action, data=data, files=files, headers=self._headers | headers)


def words(page):
    """The text of a response, without its markup."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())
