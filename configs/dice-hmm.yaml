# The loaded dice as an HMM with the true parameters. It needs no data.
model:
  type: hmm
  start: {fair: 0.5, loaded: 0.5}
  transitions:
    fair: {fair: 0.8, loaded: 0.2}
    loaded: {fair: 0.65, loaded: 0.35}
  emissions:
    fair: {1: 1/6, 2: 1/6, 3: 1/6, 4: 1/6, 5: 1/6, 6: 1/6}
    loaded: {1: 0.04, 2: 0.04, 3: 0.04, 4: 0.04, 5: 0.04, 6: 0.8}
