' Passes the arguments of a worksheet function to the Python server, and converts its response.
' This module reads no setting from a workbook or a file.
Option Explicit
Option Private Module

Private Const MAX_CELL_COUNT As Double = $max_cell_count
' Trimming a range's trailing blank rows saves time only above this size.
Private Const LONG_RANGE_ROW_COUNT As Long = $long_range_row_count

Private server As PythonServer

' Evaluates a worksheet function. If the call fails, CAPM_CHECK returns the message, and every
' other function returns #VALUE!.
Public Function CallCapmFunction(ByVal functionName As String, ByRef arguments As Variant) As Variant
    Dim packedArguments() As Variant, formulaCell As Range, argumentIndex As Long
    On Error GoTo HandleError
    If TypeName(Application.Caller) = "Range" Then Set formulaCell = Application.Caller
    ReDim packedArguments(0 To UBound(arguments))
    For argumentIndex = 0 To UBound(arguments)
        packedArguments(argumentIndex) = PackArgument(formulaCell, arguments(argumentIndex))
    Next argumentIndex
    If server Is Nothing Then Set server = New PythonServer
    CallCapmFunction = UnpackResponse( _
        server.SendRequest(functionName, BuildCellKey(formulaCell), packedArguments))
    Exit Function
HandleError:
    If functionName = "CAPM_CHECK" Then
        CallCapmFunction = "Problem: " & Err.Description
    Else
        CallCapmFunction = CVErr(xlErrValue)
    End If
End Function

' Converts Array(errorCount, grid) to a scalar or an array. pywin32 cannot send an error value, so
' the server sends each error as a Long, and every number as a Double.
Private Function UnpackResponse(ByRef response As Variant) As Variant
    Dim grid As Variant, rowIndex As Long, columnIndex As Long
    grid = response(1)
    If response(0) > 0 Then
        For rowIndex = 0 To UBound(grid, 1)
            For columnIndex = 0 To UBound(grid, 2)
                If VarType(grid(rowIndex, columnIndex)) = vbLong Then
                    grid(rowIndex, columnIndex) = CVErr(grid(rowIndex, columnIndex))
                End If
            Next columnIndex
        Next rowIndex
    End If
    If UBound(grid, 1) = 0 And UBound(grid, 2) = 0 Then
        UnpackResponse = grid(0, 0)
    Else
        UnpackResponse = grid
    End If
End Function

' Returns an array with the fields of PackedArgument in server.py.
Private Function PackArgument(ByVal formulaCell As Range, Optional ByRef argument As Variant) As Variant
    Dim source As Range
    If IsObject(argument) Then
        Set source = argument
        PackArgument = Array(ReadUsedValues(source), source.Rows.Count, source.Columns.Count, _
            source.Areas.Count, Uses1904Dates(source), BuildCellKey(source))
    Else
        PackArgument = Array(argument, 0, 0, 1, Uses1904Dates(formulaCell), BuildCellKey(formulaCell))
    End If
End Function

' Returns the values of source, without the trailing blank rows and columns of a large range.
' It reads Value2, because Value rounds a cell with a currency format to four decimals.
Private Function ReadUsedValues(ByVal source As Range) As Variant
    Dim usedCells As Range, values As Variant, rowCount As Long, columnCount As Long
    If source.CountLarge <= LONG_RANGE_ROW_COUNT Then
        ReadUsedValues = source.Value2
        Exit Function
    End If
    ' End(xlUp) is faster than UsedRange, but it skips hidden rows.
    Set usedCells = source.Worksheet.UsedRange
    rowCount = ClampCount(usedCells.Row + usedCells.Rows.Count - source.Row, source.Rows.Count)
    columnCount = ClampCount(usedCells.Column + usedCells.Columns.Count - source.Column, _
        source.Columns.Count)
    If CDbl(rowCount) * columnCount > MAX_CELL_COUNT Then
        Err.Raise vbObjectError + 1, , "the range " & source.Address & " has " & _
            CDbl(rowCount) * columnCount & " cells in use; the maximum is " & MAX_CELL_COUNT & _
            ". Select only the cells that contain data."
    End If
    values = source.Resize(rowCount, columnCount).Value2
    ' Other columns can extend UsedRange far below the last value of source.
    If rowCount > LONG_RANGE_ROW_COUNT Then
        rowCount = FindLastUsedRow(values)
        If rowCount < UBound(values, 1) Then values = source.Resize(rowCount, columnCount).Value2
    End If
    ReadUsedValues = values
End Function

' Limits itemCount to the interval from 1 to maxCount.
Private Function ClampCount(ByVal itemCount As Long, ByVal maxCount As Long) As Long
    ClampCount = itemCount
    If itemCount < 1 Then ClampCount = 1
    If itemCount > maxCount Then ClampCount = maxCount
End Function

' Returns the index of the last row of values that is not blank, or 1 if all are blank.
Private Function FindLastUsedRow(ByRef values As Variant) As Long
    Dim rowIndex As Long, columnIndex As Long
    FindLastUsedRow = 1
    For rowIndex = UBound(values, 1) To 2 Step -1
        For columnIndex = 1 To UBound(values, 2)
            If Not IsEmpty(values(rowIndex, columnIndex)) Then
                FindLastUsedRow = rowIndex
                Exit Function
            End If
        Next columnIndex
    Next rowIndex
End Function

' Returns whether the workbook of source uses the 1904 date system.
Private Function Uses1904Dates(ByVal source As Range) As Boolean
    If Not source Is Nothing Then Uses1904Dates = source.Worksheet.Parent.Date1904
End Function

' Returns the key under which the server records the error of the first cell of source. It includes
' the formula, so editing the formula invalidates the recorded message.
Private Function BuildCellKey(ByVal source As Range) As String
    If source Is Nothing Then Exit Function
    BuildCellKey = source.Cells(1, 1).Address(External:=True)
    On Error Resume Next ' A protected sheet can hide its formulas.
    BuildCellKey = BuildCellKey & source.Cells(1, 1).Formula
End Function
