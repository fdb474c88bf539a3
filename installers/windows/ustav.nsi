; The installer. It takes what build.py froze, and needs no administrator.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
; Large enough to hold both programs, which are nearly the same bytes.
SetCompressorDictSize 32

!define BUILD "..\..\build\win32"
!define APPS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Ustav"
!define FOLDER_KEY "Software\Classes\Directory\shell\Ustav"
!define BACKGROUND_KEY "Software\Classes\Directory\Background\shell\Ustav"
!include "${BUILD}\version.nsh"
!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

Name Ustav
OutFile "..\..\dist\ustav-${VERSION}-windows-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Ustav"
InstallDirRegKey HKCU "${APPS_KEY}" InstallLocation
BrandingText "Ustav ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName Ustav
VIAddVersionKey /LANG=0 FileDescription "Ustav Setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "The Ustav project"

!define MUI_ICON "${BUILD}\made\ustav.ico"
!define MUI_UNICON "${BUILD}\made\ustav.ico"
!define MUI_FINISHPAGE_RUN "$INSTDIR\ustav.exe"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(DataStays)"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
; The system's language picks one; the first is for all others.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Russian

LangString OpenIn ${LANG_ENGLISH} "Open in Ustav"
LangString OpenIn ${LANG_RUSSIAN} "Открыть в Ustav"
LangString CloseFirst ${LANG_ENGLISH} "Ustav is running. Close it, then press Retry."
LangString CloseFirst ${LANG_RUSSIAN} "Ustav запущен. Закройте его и нажмите «Повторить»."
LangString DataStays ${LANG_ENGLISH} "Ustav will be removed. Your chats, settings and downloaded models will stay."
LangString DataStays ${LANG_RUSSIAN} "Ustav будет удалён. Ваши чаты, настройки и загруженные модели останутся."

; A running program cannot be opened for writing.
!macro WaitUntilClosed program
  ${DoWhile} ${FileExists} "$INSTDIR\${program}"
    ClearErrors
    FileOpen $0 "$INSTDIR\${program}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONINFORMATION "$(CloseFirst)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

; Only what the installer wrote: the user may have chosen a folder that holds other things.
!macro RemoveProgram
  !insertmacro WaitUntilClosed ustav.exe
  !insertmacro WaitUntilClosed ustav.com
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\ustav.exe"
  Delete "$INSTDIR\ustav.com"
!macroend

!macro FolderMenu key
  WriteRegStr HKCU "${key}" "" "$(OpenIn)"
  WriteRegStr HKCU "${key}" Icon "$INSTDIR\ustav.exe"
  ; Without the dot, the backslash that ends a drive's root would escape the quote.
  WriteRegStr HKCU "${key}\command" "" '"$INSTDIR\ustav.exe" "%V\."'
!macroend

Section
  ; Other frozen Python programs have an _internal too.
  ${If} ${FileExists} "$INSTDIR\_internal\*"
  ${AndIfNot} ${FileExists} "$INSTDIR\ustav.exe"
  ${AndIfNot} ${FileExists} "$INSTDIR\_internal\ustav_resources\*"
    StrCpy $INSTDIR "$INSTDIR\Ustav"
  ${EndIf}
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File "${BUILD}\ustav\ustav.exe" "${BUILD}\ustav\ustav.com"
  File /r /x ustav.exe /x ustav.com "${BUILD}\ustav\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Ustav.lnk" "$INSTDIR\ustav.exe"
  !insertmacro FolderMenu "${FOLDER_KEY}"
  !insertmacro FolderMenu "${BACKGROUND_KEY}"

  WriteRegStr HKCU "${APPS_KEY}" DisplayName Ustav
  WriteRegStr HKCU "${APPS_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayIcon "$INSTDIR\ustav.exe"
  WriteRegStr HKCU "${APPS_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${APPS_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${APPS_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${APPS_KEY}" NoModify 1
  WriteRegDWORD HKCU "${APPS_KEY}" NoRepair 1
  ${GetSize} "$INSTDIR" "/S=0K" $0 $1 $2
  WriteRegDWORD HKCU "${APPS_KEY}" EstimatedSize $0
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$SMPROGRAMS\Ustav.lnk"
  DeleteRegKey HKCU "${FOLDER_KEY}"
  DeleteRegKey HKCU "${BACKGROUND_KEY}"
  DeleteRegKey HKCU "${APPS_KEY}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
