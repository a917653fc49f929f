Attribute VB_Name = "irls_xl_functions"
Option Explicit

' A range taller than this is a whole column, or runs on to the foot of the sheet.
Private Const OPEN_ENDED As Long = 1000000

Private Function CallPython(ByVal functionName As String, given As Variant, ByVal explains As Boolean) As Variant
    Dim sent() As Variant
    Dim answer As Variant
    Dim spare As Long
    Dim i As Long
    If WizardIsOpen() Then
        CallPython = CVErr(2042)
        Exit Function
    End If
    On Error GoTo failed
    spare = SpareRows(given)
    ReDim sent(LBound(given) To UBound(given))
    For i = LBound(given) To UBound(given)
        If IsObject(given(i)) Then
            sent(i) = ReadRange(given(i), spare)
        ElseIf Not IsMissing(given(i)) Then
            sent(i) = given(i)
        End If
    Next i
    answer = XLPy().CallUDF("@server_module@", functionName, sent)
    CallPython = WithErrors(answer)
    Exit Function
failed:
    If explains Then
        CallPython = "irls_xl is not working: " & Err.Description & ". Run irls-xl doctor."
    Else
        CallPython = CVErr(2015)
    End If
End Function

' The function wizard calls at every keystroke. While it is open, this button is disabled.
Private Function WizardIsOpen() As Boolean
    On Error Resume Next
    WizardIsOpen = Not Application.CommandBars("Standard").Controls(1).Enabled
End Function

' The rows that every open-ended argument has empty at its foot. All lose the same number,
' so x is never shifted against y.
Private Function SpareRows(given As Variant) As Long
    Dim used As Object
    Dim fewest As Long
    Dim unused As Long
    Dim i As Long
    fewest = 2 * OPEN_ENDED
    For i = LBound(given) To UBound(given)
        unused = fewest
        If IsObject(given(i)) Then
            If given(i).Rows.Count > OPEN_ENDED Then
                Set used = given(i).Worksheet.UsedRange
                unused = given(i).Row + given(i).Rows.Count - used.Row - used.Rows.Count
                If unused >= given(i).Rows.Count Then unused = given(i).Rows.Count - 1
            End If
        ElseIf IsArray(given(i)) Then
            If UBound(given(i), 1) > OPEN_ENDED Then unused = 0
        End If
        If unused < 0 Then unused = 0
        If unused < fewest Then fewest = unused
    Next i
    SpareRows = fewest
End Function

Private Function ReadRange(ByVal area As Object, ByVal spare As Long) As Variant
    If area.Areas.Count > 1 Then
        ReadRange = CVErr(2023)
    ElseIf area.Rows.Count > OPEN_ENDED Then
        ReadRange = area.Resize(area.Rows.Count - spare).Value2
    Else
        ReadRange = area.Value2
    End If
End Function

' Python sends every number as a Double, and an error as a Long.
Private Function WithErrors(answer As Variant) As Variant
    Dim i As Long
    Dim j As Long
    For j = LBound(answer, 2) To UBound(answer, 2)
        For i = LBound(answer, 1) To UBound(answer, 1)
            If VarType(answer(i, j)) = vbLong Then answer(i, j) = CVErr(answer(i, j))
        Next i
    Next j
    If LBound(answer, 1) = UBound(answer, 1) And LBound(answer, 2) = UBound(answer, 2) Then
        WithErrors = answer(LBound(answer, 1), LBound(answer, 2))
    Else
        WithErrors = answer
    End If
End Function
