title: Parcels
follow_through: false
not_allowed: [forbidden_fruit]
