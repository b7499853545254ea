project('p', 'cpp', 'cuda')
executable('program', '../main.cpp', '../kernel.cu', dependencies: dependency('cuda', modules: ['cudart']))
