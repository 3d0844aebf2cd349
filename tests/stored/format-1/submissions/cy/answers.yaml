essay: It ignores extremes, says cy.
pick: 5
