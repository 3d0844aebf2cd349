def nan(s): print('nan')
