"""Control variates: takes the luck of the draws, which can be measured, out of the figures."""
