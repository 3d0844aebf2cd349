title: Rules and settings
