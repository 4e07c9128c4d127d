; The Windows installer, for one user, so that it needs no administrator.
; build.py gives VERSION, BUNDLE and RESULT.
Unicode true
!include MUI2.nsh

Name "Scanmend"
OutFile "${RESULT}"
InstallDir "$LOCALAPPDATA\Programs\Scanmend"
RequestExecutionLevel user
SetCompressor lzma

!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Scanmend"
!define MUI_FINISHPAGE_RUN "$INSTDIR\scanmendw.exe"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Scans are offered under "Open with": the user's own viewer stays their default.
!macro Offer EXTENSION
  WriteRegStr HKCU "${CLASSES}\${EXTENSION}\OpenWithProgids" "Scanmend.File" ""
!macroend
!macro Withdraw EXTENSION
  DeleteRegValue HKCU "${CLASSES}\${EXTENSION}\OpenWithProgids" "Scanmend.File"
!macroend
!macro ForEachScan ACTION
  !insertmacro ${ACTION} .ply
  !insertmacro ${ACTION} .las
  !insertmacro ${ACTION} .laz
  !insertmacro ${ACTION} .e57
  !insertmacro ${ACTION} .pts
  !insertmacro ${ACTION} .ptx
!macroend

Section
  ; An older version's libraries must not mix with these.
  IfFileExists "$INSTDIR\scanmendw.exe" 0 +2
    RMDir /r "$INSTDIR\_internal"
  SetOutPath "$INSTDIR"
  File /r "${BUNDLE}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  CreateShortcut "$SMPROGRAMS\Scanmend.lnk" "$INSTDIR\scanmendw.exe"

  WriteRegStr HKCU "${CLASSES}\Scanmend.File" "" "Scanmend file"
  WriteRegStr HKCU "${CLASSES}\Scanmend.File\DefaultIcon" "" "$INSTDIR\scanmendw.exe,0"
  WriteRegStr HKCU "${CLASSES}\Scanmend.File\shell\open\command" "" '"$INSTDIR\scanmendw.exe" "%1"'
  WriteRegStr HKCU "${CLASSES}\.scanmend" "" "Scanmend.File"
  !insertmacro ForEachScan Offer

  WriteRegStr HKCU "${LISTING}" "DisplayName" "Scanmend"
  WriteRegStr HKCU "${LISTING}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${LISTING}" "DisplayIcon" "$INSTDIR\scanmendw.exe"
  WriteRegStr HKCU "${LISTING}" "UninstallString" '"$INSTDIR\uninstall.exe"'
SectionEnd

; Only what was installed goes: a user may have saved work in this folder.
Section Uninstall
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\scanmend.exe"
  Delete "$INSTDIR\scanmendw.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "$SMPROGRAMS\Scanmend.lnk"
  !insertmacro ForEachScan Withdraw
  DeleteRegKey HKCU "${CLASSES}\.scanmend"
  DeleteRegKey HKCU "${CLASSES}\Scanmend.File"
  DeleteRegKey HKCU "${LISTING}"
SectionEnd
