"""The frozen types that the stages of the estimation pipeline pass to each other."""
