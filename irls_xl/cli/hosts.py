"""`irls-xl build`, `install`, `uninstall` and `doctor`."""

from argparse import Namespace

from .. import __version__
from ..hosts import lite_bundle
from ..hosts.excel import addin, bundle
from ..hosts.excel import setup as excel_setup
from ..hosts.libreoffice import extension
from ..hosts.libreoffice import setup as libreoffice_setup
from ..saving import save
from ..tables.errors import UserError

BUILDERS = {"excel": addin, "bundle": bundle, "libreoffice": extension, "lite": lite_bundle}
SETUPS = {"excel": excel_setup, "libreoffice": libreoffice_setup}


def build(options: Namespace) -> None:
    files = {options.out / name: data for name, data in BUILDERS[options.host].build().items()}
    for path in files:
        # A main.py or a requirements.txt may well be the user's own.
        foreign = options.host == "lite" and path.exists() and not lite_bundle.is_ours(path)
        if foreign and not options.force:
            raise UserError(f"{path} exists. Give another folder with --out, or --force")
    for path, content in files.items():
        print(f"Wrote {save(path, content)}")


def install(options: Namespace) -> None:
    print(SETUPS[options.host].install())


def uninstall(options: Namespace) -> None:
    print(SETUPS[options.host].uninstall())


def doctor(options: Namespace) -> int:
    print(f"irls_xl {__version__}")
    findings = [*excel_setup.examine(), *libreoffice_setup.examine()]
    if not findings:
        print("Found no LibreOffice. For Excel on a Mac or the web, run: irls-xl build lite")
    for finding in findings:
        if finding.cure:
            print(f"FAULT  {finding.text}\n       {finding.cure}")
        else:
            print(f"ok     {finding.text}")
    return int(any(finding.cure for finding in findings))
