title: Values
