kind: code
call: figure
compare: plot
