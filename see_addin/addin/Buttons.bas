Attribute VB_Name = "Buttons"
' The ribbon's callbacks, and the two functions that the xlwings module is made to call (see build.py).
Option Explicit
Option Private Module

Private Const TITLE As String = "see_addin"

Public Sub SeePress(control As IRibbonControl)
    If ActiveWorkbook Is Nothing Then
        MsgBox "Open a workbook first. If it is in Protected View, press Enable Editing.", vbInformation, TITLE
    ElseIf PythonIsThere() Then
        Start control.Tag
    End If
End Sub

Public Sub SeePressInNewFile(control As IRibbonControl)
    If PythonIsThere() Then
        Workbooks.Add xlWBATWorksheet
        Start control.Tag
    End If
End Sub

Public Sub SeeHelp(control As IRibbonControl)
    If ActiveWorkbook Is Nothing Then
        SeePressInNewFile control
    Else
        SeePress control
    End If
End Sub

Private Sub Start(ByVal button As String)
    Dim command As String, folder As String, failure As String
    command = "from see_addin.addin.buttons import press; press('" & button & "', '" & InHex(ActiveWorkbook.Name) & "')"
    On Error GoTo Failed
    Application.StatusBar = "see_addin is working..."
    #If Mac Then
        ' Python runs on after this returns, and xlwings clears the status bar when it ends.
        RunPython command
        Exit Sub
    #Else
        ' Windows looks for cmd.exe in the current folder first, and that may be the workbook's.
        folder = WScript.CurrentDirectory
        WScript.CurrentDirectory = Environ("SystemRoot")
        RunPython command
    #End If
Finish:
    On Error Resume Next
    Application.StatusBar = False
    If folder <> "" Then WScript.CurrentDirectory = folder
    If failure <> "" Then
        MsgBox "Excel could not start Python: " & failure & vbNewLine & _
               "If your organisation forbids it, save the workbook and run it with: see-addin run BOOK", vbCritical, TITLE
    End If
    Exit Sub
Failed:
    failure = Err.Description
    Resume Finish
End Sub

Private Function PythonIsThere() As Boolean
    #If Mac Then
        PythonIsThere = True ' The sandbox hides it; the shell will tell.
    #Else
        PythonIsThere = CreateObject("Scripting.FileSystemObject").FileExists(BoundPython())
    #End If
    If Not PythonIsThere Then
        MsgBox "The Python that this add-in runs on is gone: " & BoundPython() & vbNewLine & _
               "Install see_addin again, and then run: see-addin install", vbCritical, TITLE
    End If
End Function

' Four hexadecimal digits a character, so that no shell and no Python can take any of a name for code.
Private Function InHex(ByVal text As String) As String
    Dim i As Long, digits As String
    For i = 1 To Len(text)
        digits = digits & Right$("000" & Hex$(AscW(Mid$(text, i, 1)) And &HFFFF&), 4)
    Next i
    InHex = digits
End Function

' xlwings' settings. They are fixed here, where xlwings would look in the workbook and in its folder.
Public Function GetConfig(configKey As String, Optional fallback As String = "", Optional source As String = "") As Variant
    Select Case configKey
        Case "INTERPRETER_WIN", "INTERPRETER_MAC"
            GetConfig = BoundPython()
        Case "ADD_WORKBOOK_TO_PYTHONPATH"
            GetConfig = "false"
        Case "USE UDF SERVER", "SHOW CONSOLE"
            GetConfig = False
        Case Else
            GetConfig = fallback
    End Select
End Function

' What the user reads when Python stops before see_addin can catch the error. xlwings deletes its own log.
Public Function StartFailure(ByVal xlwingsLog As String) As String
    Dim kept As String
    #If Mac Then
        kept = Environ("HOME") & "/see_addin-start.log"
    #Else
        kept = Environ("Temp") & "\see_addin-start.log"
    #End If
    StartFailure = "Python could not run see_addin. To learn why, run in a terminal: see-addin doctor" & vbNewLine & _
                   "The details are in " & kept
    On Error Resume Next
    FileCopy xlwingsLog, kept
End Function
