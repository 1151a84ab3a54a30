# For --network conv_network.ConvNet. The rest is the shipped config `quick`, at a lower rate.
board: 3x3
boards: []  # it is made for one board at a time
steps: 400_000
teacher: solver
network_arguments: {channels: 32, blocks: 2}
optim: {learning_rate: 0.002}
