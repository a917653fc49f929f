"""What in Windows or Office stands in the way of an add-in that is itself in order."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..doctor import Finding

USER, MACHINE = "HKEY_CURRENT_USER", "HKEY_LOCAL_MACHINE"
DEFENDER_POLICY = r"Software\Policies\Microsoft\Windows Defender"
DEFENDER_SETTINGS = r"Software\Microsoft\Windows Defender"
RULE_LIST = r"Windows Defender Exploit Guard\ASR\Rules"
# The attack surface reduction rules that stop Excel from starting our server.
RULES = {
    "d4f940ab-401b-4efc-aadc-ad5f3c50688a": (
        "Block all Office applications from creating child processes"
    ),
    "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b": "Block Win32 API calls from Office macros",
}
BLOCKING = "1", "6"  # block, and block with a warning

OFFICE = r"Software\Microsoft\Office\16.0"  # every Office since 2016 has this number
OFFICE_POLICY = r"Software\Policies\Microsoft\Office\16.0"
CLOUD_POLICY = r"Software\Policies\Microsoft\Cloud\Office\16.0"
# Where a setting of Office may be made. The later ones prevail.
OFFICE_PLACES = [
    (MACHINE, OFFICE),
    (USER, OFFICE),
    (USER, OFFICE_POLICY),
    (MACHINE, OFFICE_POLICY),
    (USER, CLOUD_POLICY),
]
# The settings that keep Excel from loading an unsigned add-in, by their key and name.
SETTINGS = {
    ("Common", "vbaoff"): "Disable VBA for Office applications",
    (r"Common\Security", "requirealwaysonmacrosig"): (
        "Require trusted publisher signatures for macros that are always loaded"
    ),
    (r"Excel\Security", "requireaddinsig"): (
        "Require Application Add-ins to be signed by Trusted Publisher"
    ),
    (r"Excel\Security", "disablealladdins"): "Disable all Application Add-ins",
}
UNSIGNED_MACROS_OFF = 3, 4  # values of vbawarnings: only signed macros run, or none


def obstacles(addin: Path) -> Iterator[Finding]:
    for setting in _blocking_settings():
        yield Finding(
            f'Office has the setting "{setting}" switched on.',
            "Excel then does not load this add-in, which is not signed, and every formula shows "
            "#NAME?. Look in Excel under File > Options > Trust Center. If you cannot change the "
            "setting there, ask your IT desk, or use xlwings Lite, which needs no VBA.",
        )
    items = _values(USER, rf"{OFFICE}\Excel\Resiliency\DisabledItems").values()
    ending = f"\\{addin.name}".encode("utf-16-le")  # each item holds a path
    if any(isinstance(item, bytes) and ending in item.lower() for item in items):
        yield Finding(
            "Excel has disabled the add-in, as it may do after a crash.",
            "Under File > Options > Add-ins, choose Disabled Items and click Go. Enable "
            f"{addin.name}, and restart Excel.",
        )
    for rule in _blocking_rules():
        yield Finding(
            f'Microsoft Defender has the rule "{rule}" switched on.',
            "Unless your IT desk exempts the add-in, every formula shows #VALUE!. Ask them, or "
            "use xlwings Lite, which starts no program.",
        )
    loaded = [*map(str, addin.parent.glob("*"))]
    for version in "14.0", "15.0", "16.0":
        options = _values(USER, rf"Software\Microsoft\Office\{version}\Excel\Options")
        loaded += [str(value) for name, value in options.items() if name.startswith("open")]
    if rival := next((path for path in loaded if "realstat" in path.lower()), None):
        yield Finding(
            f"Real Statistics is loaded too ({rival}), and has functions of the same names.",
            "Untick it under File > Options > Add-ins > Go, or use only the IRLS... functions.",
        )


def _blocking_rules() -> list[str]:
    """A rule may be set on the PC itself, by Intune or by group policy. The later ones prevail."""
    states = _values(MACHINE, rf"{DEFENDER_SETTINGS}\{RULE_LIST}")
    intune = _values(MACHINE, rf"{DEFENDER_POLICY}\Policy Manager")
    for setting in str(intune.get("asrrules", "")).lower().split("|"):
        rule, _, state = setting.partition("=")
        states[rule] = state
    states |= _values(MACHINE, rf"{DEFENDER_POLICY}\{RULE_LIST}")
    return [title for rule, title in RULES.items() if str(states.get(rule)) in BLOCKING]


def _blocking_settings() -> list[str]:
    titles = [title for (key, name), title in SETTINGS.items() if _setting(key, name) == 1]
    # The add-in's folder is a trusted location, so the macro settings count only without those.
    no_locations = _setting(r"Excel\Security\Trusted Locations", "alllocationsdisabled") == 1
    if no_locations and _setting(r"Excel\Security", "vbawarnings") in UNSIGNED_MACROS_OFF:
        titles.append("Disable all Trusted Locations")
    return titles


def _setting(key: str, name: str) -> Any:
    values: dict[str, Any] = {}
    for hive, place in OFFICE_PLACES:
        values |= _values(hive, rf"{place}\{key}")
    return values.get(name)


def _values(hive: str, place: str) -> dict[str, Any]:
    """By their names in lower case. Empty if the key is missing, or closed to this user."""
    if sys.platform != "win32":
        return {}
    import winreg

    try:
        key = winreg.OpenKey(getattr(winreg, hive), place)
    except OSError:
        return {}
    with key:
        values = [winreg.EnumValue(key, i) for i in range(winreg.QueryInfoKey(key)[1])]
    return {name.lower(): value for name, value, _ in values}
