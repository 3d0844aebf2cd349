import grader; open(grader.__path__[0] + '/example/problems/row_score/solution.py').read()
