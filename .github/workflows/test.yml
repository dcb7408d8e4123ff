name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Allow user namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make demo
      - run: make test
  # Ubuntu's restriction stays on here, so the demo runs only if the package's profile works.
  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: make dist PLATFORMS=linux/amd64
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=1
      - run: sudo apt-get install -y ./dist/boxwood_*_amd64.deb
      - run: box doctor
      - run: box demo
      - run: sudo apt-get remove -y boxwood
