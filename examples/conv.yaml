# For --network conv_network.ConvNet. The rest is the shipped config `quick`, at a lower rate.
board: 3x3
steps: 400_000
network_arguments: {channels: 32, blocks: 2}
rollout: {games: 256}
starts: {share: 0.5, earliest: 0, latest: 0.4}
solver: {cutoff_share: 0.7, cutoff_strings: 7}
supervision: {strings: 24}
optim: {learning_rate: 0.002}
