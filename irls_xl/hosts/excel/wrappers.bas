Attribute VB_Name = "irls_xl_functions"
Option Explicit

Private Function CallPython(ByVal functionName As String, given As Variant, ByVal required As Long, ByVal explains As Boolean) As Variant
    Dim sent() As Variant
    Dim answer As Variant
    Dim tooEarly As Boolean
    Dim spare As Long
    Dim from1904 As Boolean
    Dim i As Long

    ' The first two only save work, and the third fails when a macro calls, since that has no cell.
    On Error Resume Next
    tooEarly = AnyUncalculated(given, required)
    spare = SpareRows(given)
    from1904 = Application.ThisCell.Worksheet.Parent.Date1904
    On Error GoTo failed

    If tooEarly Then
        CallPython = CVErr(2042) ' Excel drops this and calls again
        Exit Function
    End If
    ReDim sent(LBound(given) To UBound(given))
    For i = LBound(given) To UBound(given)
        If IsObject(given(i)) Then
            sent(i) = ReadRange(given(i), spare)
        ElseIf Not IsMissing(given(i)) Then
            sent(i) = given(i)
        End If
    Next i
    If from1904 Then sent(LBound(sent)) = Array("from 1904", Array(sent(LBound(sent))))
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
