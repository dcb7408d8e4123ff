# The command of each daemon. A bare name is the program beside box-launch.
# To swap one, put its line in a file and run `box-launch --procfile FILE box.toml`.
policyd: policyd
historyd: historyd
shelld: shelld
pyd: pyd
egressd: egressd
mcpd: mcpd
fsd: fsd
fleetd: fleetd
