def nan(s): return float('nan')
