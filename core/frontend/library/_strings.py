"""The methods of strings. Those that need Unicode's tables take only ASCII."""

import _native
from _formatting import format_fields, format_percent

_SPACES = " \t\r\n\v\f\x1c\x1d\x1e\x1f"
_DIGITS = "0123456789"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


def _spaces_for(text):
    text.lower()  # Refuses text that may have other spaces.
    return _SPACES


def _consists_of(characters):
    return lambda self: self != "" and all(c in characters for c in self.lower())


def _from_right(parts):
    return [part[::-1] for part in parts[::-1]]


class str:
    def __new__(cls, value=""):
        return _native.to_string(value)

    def lower(self):
        return _native.change_case(self, False)

    def upper(self):
        return _native.change_case(self, True)

    def capitalize(self):
        return self[:1].upper() + self[1:].lower()

    def isascii(self):
        return _native.is_ascii(self)

    isdigit = isdecimal = isnumeric = _consists_of(_DIGITS)
    isalpha = _consists_of(_LETTERS)
    isalnum = _consists_of(_DIGITS + _LETTERS)
    isspace = _consists_of(_SPACES)

    def isupper(self):
        return self == self.upper() != self.lower()

    def islower(self):
        return self == self.lower() != self.upper()

    def startswith(self, prefixes):
        prefixes = [prefixes] if isinstance(prefixes, str) else prefixes
        return any(self[: len(prefix)] == prefix for prefix in prefixes)

    def endswith(self, suffixes):
        suffixes = [suffixes] if isinstance(suffixes, str) else suffixes
        return self[::-1].startswith([suffix[::-1] for suffix in suffixes])

    def removeprefix(self, prefix):
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self, suffix):
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def find(self, part):
        return _native.find_text(self, part)

    def rfind(self, part):
        return len(self) - len(part) - self[::-1].find(part[::-1]) if part in self else -1

    def index(self, part):
        if part not in self:
            raise ValueError(f"'{part}' is not in '{self}'")
        return self.find(part)

    def count(self, part):
        return len(self.split(part)) - 1 if part else len(self) + 1

    def lstrip(self, characters=None):
        characters = _spaces_for(self) if characters is None else characters
        while self and self[0] in characters:
            self = self[1:]
        return self

    def rstrip(self, characters=None):
        return self[::-1].lstrip(characters)[::-1]

    def strip(self, characters=None):
        return self.lstrip(characters).rstrip(characters)

    def split(self, sep=None, maxsplit=-1):
        if sep == "":
            raise ValueError("the separator is empty")
        parts = []
        if sep is None:
            while (self := self.lstrip()) and len(parts) != maxsplit:
                end = min([self.find(space) for space in _SPACES if space in self], default=len(self))
                parts.append(self[:end])
                self = self[end:]
            return [*parts, self] if self else parts
        while sep in self and len(parts) != maxsplit:
            start = self.find(sep)
            parts.append(self[:start])
            self = self[start + len(sep) :]
        return [*parts, self]

    def rsplit(self, sep=None, maxsplit=-1):
        return _from_right(self[::-1].split(sep and sep[::-1], maxsplit))

    def partition(self, sep):
        before, *after = self.split(sep + "", 1)
        return (before, sep, after[0]) if after else (self, "", "")

    def rpartition(self, sep):
        return tuple(_from_right(self[::-1].partition(sep[::-1])))

    def join(self, parts):
        return _native.join_text(self, [*parts])

    def replace(self, old, new, count=-1):
        if not old:
            _native.fail("needs a string to replace that is not empty")
        return new.join(self.split(old, count))

    def ljust(self, width, fill=" "):
        return self + fill * (width - len(self))

    def rjust(self, width, fill=" "):
        return fill * (width - len(self)) + self

    def zfill(self, width):
        sign = self[0] if self.startswith(("+", "-")) else ""
        return sign + self[len(sign) :].rjust(width - len(sign), "0")

    def encode(self):
        if not self.isascii():
            _native.fail("takes only ASCII at compile time")
        return bytes(map(ord, self))

    def format(self, /, *values, **named):
        return format_fields(self, values, named)

    def __mod__(self, values):
        return format_percent(self, values)
