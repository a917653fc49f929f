Attribute VB_Name = "irls_xl_button"
Option Explicit
Option Private Module

' The ribbon's button. What to propose and what to say is decided in report_button.py.

Private Const BOX_TITLE As String = "@report_title@"

Public Sub IrlsXlReport(clicked As Object)
    Dim region As Object
    Dim table As Variant
    Dim serialOffset As Long
    Dim reply As Variant
    Dim model As String
    On Error GoTo failed
    If Selection.Areas.Count > 1 Then
        MsgBox "Select one cell of your table, or one block of it with its headings.", vbInformation, BOX_TITLE
        Exit Sub
    End If
    If Selection.Rows.Count > 1 Then
        Set region = Application.Intersect(Selection, ActiveSheet.UsedRange)
    Else
        Set region = ActiveCell.CurrentRegion
    End If
    If ActiveWorkbook.Date1904 Then serialOffset = @offset_of_1904@
    table = Array(ReadRange(region, 0), region.Worksheet.Name, region.Row, region.Column, HiddenRows(region), HiddenColumns(region), serialOffset)
    reply = AskPython("propose", table, ActiveCell.Column)
    model = reply(0)
    If model = "" Then
        MsgBox reply(1), vbInformation, BOX_TITLE
        Exit Sub
    End If
    Do
        model = InputBox(reply(1), BOX_TITLE, model)
        If model = "" Then Exit Sub ' the user cancelled
        reply = AskPython("report", table, model)
    Loop While reply(0) = ""
    Workbooks.Add reply(0) ' as a template, which gives a new workbook that is not yet saved
    On Error Resume Next ' the report is open, even if its file cannot be deleted
    Kill reply(0)
    Exit Sub
failed:
    MsgBox "No report was made: " & Err.Description & vbLf & vbLf & "Select a cell of your table, on a sheet that is not protected. If that does not help, run irls-xl doctor.", vbExclamation, BOX_TITLE
End Sub

Private Function AskPython(ByVal stage As String, table As Variant, ByVal choice As Variant) As Variant
    AskPython = XLPy().CallUDF("@server_module@", "click", Array(stage, table, choice))
End Function

' The places of the rows that are hidden or filtered out, with a 0 in the place of each other row.
Private Function HiddenRows(ByVal region As Object) As Variant
    Dim found() As Long
    Dim i As Long
    ReDim found(1 To region.Rows.Count)
    For i = 1 To UBound(found)
        If region.Rows(i).EntireRow.Hidden Then found(i) = i
    Next i
    HiddenRows = found
End Function

Private Function HiddenColumns(ByVal region As Object) As Variant
    Dim found() As Long
    Dim i As Long
    ReDim found(1 To region.Columns.Count)
    For i = 1 To UBound(found)
        If region.Columns(i).EntireColumn.Hidden Then found(i) = i
    Next i
    HiddenColumns = found
End Function
