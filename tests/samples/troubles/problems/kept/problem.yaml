kind: code
title: In order
order: 3
points: 2
call: kept
