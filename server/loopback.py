"""Which hosts mean this machine."""

from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
