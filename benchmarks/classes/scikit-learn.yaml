about: scikit-learn, a forest fitted in the opening
data: |
  X = rng.normal(size=(4000, 8)).round(4)
  table = pd.DataFrame(X, columns=[f"v{n}" for n in range(8)])
  table["ill"] = (X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=4000) > 0).astype(int)
  table.to_csv("patients.csv", index=False)
opening:
  - |
    import numpy as np
    import pandas as pd
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import accuracy_score, confusion_matrix
    from sklearn.model_selection import train_test_split
    from sklearn.preprocessing import StandardScaler
  - |
    patients = pd.read_csv("patients.csv")
    X_train, X_test, y_train, y_test = train_test_split(patients.drop(columns="ill"), patients.ill, random_state=1)
  - forest = RandomForestClassifier(40, random_state=1).fit(X_train, y_train)
questions:
  scaled:
    right: <<scaled = StandardScaler().fit(X_train).transform(X_test)|$scaler = StandardScaler().fit(X_train); scaled = $scaler.transform(X_test)>>
    wrong: scaled = StandardScaler().fit_transform(X_test)
  guesses:
    right: $line = LogisticRegression().fit(X_train, y_train); guesses = $line.predict(X_test)
    wrong: $line = LogisticRegression().fit(X_test, y_test); guesses = $line.predict(X_test)
  accuracy:
    right: <<accuracy = accuracy_score(y_test, guesses)|$hits = guesses == y_test; accuracy = $hits.mean()>>
    wrong: accuracy = (guesses != y_test).mean()
  confusion:
    right: $found = forest.predict(X_test); confusion = confusion_matrix(y_test, $found)
    wrong: $found = forest.predict(X_test); confusion = confusion_matrix($found, y_test)
  precision:
    right: |
      def precision(truth, found):
          <<return (truth[found == 1] == 1).mean()|$hits = ((truth == 1) & (found == 1)).sum()
          return $hits / found.sum()>>
    wrong: |
      def precision(truth, found):
          return (found[truth == 1] == 1).mean()
    problem:
      call: precision(truth, found)
      cases:
        - {name: a few, given: "truth, found = np.array([1, 0, 1, 1]), np.array([1, 1, 0, 0])"}
        - {name: many, given: "truth, found = rng.integers(2, size=(2, 99))", repeat: 3, hidden: true}
    value: "[precision(np.array([1, 0, 1, 1]), np.array([1, 1, 0, 0])), precision(y_test.values, y_test.values[::-1])]"
