Attribute VB_Name = "irls_xl_ranges"
Option Explicit
Option Private Module

' A range taller than this is a whole column, or runs on to the foot of the sheet.
Private Const OPEN_ENDED As Long = 1000000
' A range with more cells than this is packed for the trip to Python.
Private Const MANY_CELLS As Long = @many_cells@
' When a range ends in more blank rows than this, only their number is sent.
Private Const MANY_BLANK_ROWS As Long = 10000
' The last day of the year 9999 in the 1904 date system, whose serial numbers are the lower.
Private Const LAST_SERIAL As Long = 2957003

' Excel may call a function before it has calculated the arguments, and then calls it again.
' A computed argument, such as LN(A2:A12), is then Empty. The first few arguments are required.
Public Function AnyUncalculated(given As Variant, ByVal required As Long) As Boolean
    Dim i As Long
    For i = LBound(given) To UBound(given)
        If IsObject(given(i)) Then
            If IsUncalculated(given(i)) Then AnyUncalculated = True
        ElseIf i - LBound(given) < required Then
            If IsEmpty(given(i)) Then AnyUncalculated = True
        End If
    Next i
End Function

' Only a formula that waits to be calculated has the value Empty.
Private Function IsUncalculated(ByVal area As Object) As Boolean
    Dim values As Variant
    Dim formulas As Variant
    Dim i As Long
    Dim j As Long
    If Not IsNull(area.HasFormula) Then ' Null means that some cells have one
        If Not area.HasFormula Then Exit Function
    End If
    Set area = Application.Intersect(area, area.Worksheet.UsedRange)
    values = area.Value2
    If Not IsArray(values) Then
        IsUncalculated = IsEmpty(values)
        Exit Function
    End If
    For j = 1 To UBound(values, 2)
        For i = 1 To UBound(values, 1)
            If IsEmpty(values(i, j)) Then
                If Not IsArray(formulas) Then formulas = area.Formula ' slow, so only if needed
                If formulas(i, j) <> "" Then IsUncalculated = True
            End If
        Next i
    Next j
End Function

' The rows that every open-ended argument has empty at its foot. All lose the same number,
' so x is never shifted against y. None gets shorter than a computed array beside it, such as
' the result of MERGE(A:A, C:C).
Public Function SpareRows(given As Variant) As Long
    Dim fewest As Long
    Dim kept As Long
    Dim i As Long
    fewest = 2 * OPEN_ENDED
    For i = LBound(given) To UBound(given)
        If IsObject(given(i)) Then
            If given(i).Rows.Count > OPEN_ENDED Then
                kept = LastFilledRow(given(i))
                If kept < TallestArray(given) Then kept = TallestArray(given)
                If given(i).Rows.Count - kept < fewest Then fewest = given(i).Rows.Count - kept
            End If
        End If
    Next i
    If fewest > 0 Then SpareRows = fewest
End Function

Private Function TallestArray(given As Variant) As Long
    Dim tallest As Long
    Dim size As Long
    Dim i As Long
    For i = LBound(given) To UBound(given)
        If Not IsObject(given(i)) Then
            If IsArray(given(i)) Then
                size = UBound(given(i), 1) - LBound(given(i), 1) + 1
                If size > tallest Then tallest = size
            End If
        End If
    Next i
    TallestArray = tallest
End Function

' Found by halving. End(xlUp) and Find would pass over rows that a filter hides.
Private Function LastFilledRow(ByVal area As Object) As Long
    Dim low As Long
    Dim high As Long
    Dim middle As Long
    low = 1
    high = area.Rows.Count
    Do While low < high
        middle = (low + high + 1) \ 2
        If Application.WorksheetFunction.CountA(area.Rows(middle).Resize(high - middle + 1)) > 0 Then
            low = middle
        Else
            high = middle - 1
        End If
    Loop
    LastFilledRow = low
End Function

Public Function ReadRange(ByVal area As Object, ByVal spare As Long) As Variant
    Dim values As Variant
    Dim dates As Variant
    Dim fullHeight As Long
    Dim kept As Long
    If area.Areas.Count > 1 Then
        ReadRange = CVErr(2023)
        Exit Function
    End If
    If area.Rows.Count > OPEN_ENDED Then Set area = area.Resize(area.Rows.Count - spare)
    fullHeight = area.Rows.Count
    If fullHeight > MANY_BLANK_ROWS Then
        kept = LastFilledRow(area) + 1 ' at least two, so that the values are an array
        If fullHeight - kept > MANY_BLANK_ROWS Then Set area = area.Resize(kept)
    End If
    values = area.Value2
    If IsArray(values) Then dates = DateColumns(area, values)
    On Error Resume Next ' packing only saves time
    If area.Count > MANY_CELLS Then Pack values
    If area.Rows.Count < fullHeight Then values = Array("shortened", fullHeight, values)
    If IsArray(dates) Then values = Array("dated", dates, values)
    ReadRange = values
End Function

' The columns whose last possible date is formatted as one, with a 0 in the place of each other
' column; or Empty if there are none. Value would overflow on a number that no date can have.
Private Function DateColumns(ByVal area As Object, values As Variant) As Variant
    Dim found() As Long
    Dim hasDates As Boolean
    Dim i As Long
    Dim j As Long
    ReDim found(1 To UBound(values, 2))
    For j = 1 To UBound(values, 2)
        For i = UBound(values, 1) To 1 Step -1
            If VarType(values(i, j)) = vbDouble Then
                If values(i, j) >= 1 And values(i, j) <= LAST_SERIAL Then
                    If VarType(area.Cells(i, j).Value) = vbDate Then found(j) = j
                    Exit For
                End If
            End If
        Next i
        If found(j) > 0 Then hasDates = True
    Next j
    If hasDates Then DateColumns = found
End Function

' Doubles cross to Python several times as fast as Variants. So the cells go as Doubles, column by
' column, and those that hold no number go beside them, with their places. packing.py undoes this.
Private Sub Pack(values As Variant)
    Dim numbers() As Double
    Dim places() As Long
    Dim others() As Variant
    Dim cell As Variant
    Dim size As Long
    Dim place As Long
    Dim found As Long
    size = UBound(values, 1) * UBound(values, 2)
    ReDim numbers(0 To size - 1)
    ReDim places(0 To size \ 2) ' item 0 is unused, because an array cannot be empty
    ReDim others(0 To size \ 2)
    For Each cell In values
        If VarType(cell) = vbDouble Then
            numbers(place) = cell
        Else
            found = found + 1
            If found > size \ 2 Then Exit Sub ' too few numbers to gain anything
            places(found) = place
            others(found) = cell
        End If
        place = place + 1
    Next cell
    ReDim Preserve places(0 To found)
    ReDim Preserve others(0 To found)
    values = Array("packed", UBound(values, 1), numbers, places, others)
End Sub
