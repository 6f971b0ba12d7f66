name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci

      - name: Follow Cinch's own advice for bubblewrap under AppArmor
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap apparmor-profiles
          sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
          sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict

      - name: Unit tests
        if: runner.os != 'Windows'
        run: npm test
      - name: Sandbox tests
        if: ${{ !cancelled() && runner.os != 'Windows' }}
        run: npm run test:system -- ${{ runner.os == 'Linux' && 'test/system/sandbox.test.ts' || '' }} test/system/native-sandbox.test.ts
      - name: Installed smoke run
        if: ${{ !cancelled() && runner.os != 'Windows' }}
        run: npm run test:smoke
      - name: Unit tests, Windows tests and installed smoke run
        if: runner.os == 'Windows'
        run: npm run test:windows

      - name: Lint and type check
        if: ${{ !cancelled() && runner.os == 'Linux' }}
        run: npm run lint && npm run typecheck
