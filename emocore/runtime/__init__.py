"""Running networks on the chosen device."""
