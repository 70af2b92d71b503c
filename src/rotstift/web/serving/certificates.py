"""Checking and making the TLS certificates with which raters are served on the network."""

import hashlib
import ipaddress
import re
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from rotstift.errors import InputError, OutputError
from rotstift.files import data_folder, replacing

# Browsers refuse certificates that last much longer than a year.
LIFETIME = timedelta(days=365)
RENEWED_AFTER = timedelta(days=330)

_PEM_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.S)


def checked_host(host: str) -> str:
    """Return the host in lower case, or refuse what is no name or IPv4 address."""
    host = host.strip().lower()
    if not re.fullmatch(r"[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?", host) or host == "0.0.0.0":
        raise InputError("Give the name or IPv4 address under which raters reach this machine, without https://.")
    return host


def fingerprint(certificate: Path, key: Path) -> str:
    """Return the SHA-256 fingerprint as browsers show it, after checking that the two files belong together."""
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password=b"")
        first = _PEM_CERTIFICATE.findall(certificate.read_bytes())[0]
    except (OSError, IndexError) as error:
        raise InputError(
            "{certificate} and {key} are not a certificate and its key. Both must be PEM files, without a password.",
            certificate=certificate.name,
            key=key.name,
        ) from error
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(first.decode())).digest().hex(":").upper()


def self_signed(host: str) -> tuple[Path, Path]:
    """Return our own certificate and key for a host. They are kept, so that a browser has to accept them only once."""
    folder = data_folder() / "certificates"
    path, now = folder / f"{host}.pem", datetime.now(UTC)
    if not path.exists() or now - datetime.fromtimestamp(path.stat().st_mtime, UTC) > RENEWED_AFTER:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise OutputError("The folder {folder} could not be made. Give a certificate.", folder=folder) from error
        with replacing(path) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_bytes(_make(host, now))
    return path, path


def _make(host: str, now: datetime) -> bytes:
    """Return a new key and its self-signed certificate, as PEM."""
    try:
        address: x509.GeneralName = x509.IPAddress(ipaddress.IPv4Address(host))
    except ValueError:
        address = x509.DNSName(host)
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Rotstift")])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName([address]), critical=False)
        .add_extension(x509.ExtendedKeyUsage([x509.oid.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private + certificate.public_bytes(pem)
