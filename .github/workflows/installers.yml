name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, torch: cpu }
          - { system: ubuntu-22.04, torch: cu130 }
          - { system: windows-latest, torch: cpu }
          - { system: macos-latest, torch: cpu }
    runs-on: ${{ matrix.system }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the system's libraries and tools
        run: |
          python installer/start.py libraries
          if [ "$RUNNER_OS" = Windows ]; then
            choco install nsis --yes
            echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
          fi
      - name: Install the packages
        run: |
          pip install --no-deps torch==2.13.0 --index-url https://download.pytorch.org/whl/${{ matrix.torch }}
          pip install --constraint installer/constraints.txt ".[bundle]"
      - run: python installer/build.py

      - name: Install and test on Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get install --yes ./dist/*.deb
          xvfb-run -a -s "-screen 0 1600x1000x24" /usr/bin/scanmend --self-test
      # The Windows runner has no OpenGL 3.2, so its window cannot be tested there.
      - name: Install and test on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist\*-setup.exe) /S -Wait
          & "$env:LOCALAPPDATA\Programs\Scanmend\scanmend.exe" --self-test formats methods
      - name: Mount and test on macOS
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/*.dmg
          /Volumes/Scanmend/Scanmend.app/Contents/MacOS/scanmend --self-test

      - uses: actions/upload-artifact@v4
        with:
          name: scanmend-${{ runner.os }}-${{ matrix.torch }}
          path: dist/scanmend-*
