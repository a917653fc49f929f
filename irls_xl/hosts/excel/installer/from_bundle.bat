@echo off
rem Double-click this to install the irls_xl add-in for Excel. Close Excel first.
if not exist "%~dp0files\packages.zip" goto zipped
"%~dp0files\python\python.exe" -I -B "%~dp0files\private.py"
if errorlevel 1 goto failed
pause
exit /b 0

:zipped
echo Extract the whole zip file first, then run this from the extracted folder.

:failed
pause
exit /b 1
