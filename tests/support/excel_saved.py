"""A workbook in the form that Excel saves when its formulas call an add-in.

The form is that measured in Excel 16 by the DnaCalc project, in its note "VBA UDF names in Excel
files": each call is written [1]!Name(...), and link 1 holds the add-in's path.
"""

import io
import re
import zipfile

import xlsxwriter

from irls_xl.saving import zipped

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
LINK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.externalLink+xml"


def saved_by_excel(rows, formulas, addin_path):
    """`formulas` are by address. Each has the stored value -1, which no test expects."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        for address, formula in formulas.items():
            write = sheet.write_array_formula if ":" in address else sheet.write_formula
            write(address, formula, None, -1)
    archive = zipfile.ZipFile(buffer)
    parts = {name: archive.read(name).decode() for name in archive.namelist()}

    def insert(part, before, text):
        parts[part] = parts[part].replace(before, text + before)

    called = sorted(set(re.findall(r"\[1\]!(\w+)", " ".join(formulas.values()))))
    names = "".join(f'<definedName name="{name}"/>' for name in called)
    parts["xl/externalLinks/externalLink1.xml"] = (
        f'<externalLink xmlns="{MAIN}"><externalBook xmlns:r="{RELATIONS}" r:id="rId1">'
        f'<sheetNames><sheetName val="Sheet1"/></sheetNames><definedNames>{names}</definedNames>'
        '<sheetDataSet><sheetData sheetId="0"/></sheetDataSet></externalBook></externalLink>'
    )
    parts["xl/externalLinks/_rels/externalLink1.xml.rels"] = (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{RELATIONS}/externalLinkPath" '
        f'Target="file:///{addin_path}" TargetMode="External"/></Relationships>'
    )
    insert(
        "[Content_Types].xml",
        "</Types>",
        f'<Override PartName="/xl/externalLinks/externalLink1.xml" ContentType="{LINK_TYPE}"/>',
    )
    insert(
        "xl/_rels/workbook.xml.rels",
        "</Relationships>",
        f'<Relationship Id="rId99" Type="{RELATIONS}/externalLink" '
        'Target="externalLinks/externalLink1.xml"/>',
    )
    insert(
        "xl/workbook.xml",
        "<calcPr",
        '<externalReferences><externalReference r:id="rId99"/></externalReferences>',
    )
    return zipped(parts)
