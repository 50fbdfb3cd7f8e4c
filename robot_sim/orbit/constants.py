"""Physical constants, in km, s, kg and rad unless another unit is given."""

GM_EARTH = 398600.4418
"""km³/s²."""
R_EARTH = 6378.137
"""km, at the equator."""
J2_EARTH = 1.08262668e-3
OMEGA_EARTH = 7.292115e-5
"""rad/s."""
B0_EARTH = 3.12e-5
"""Tesla, at the surface on the magnetic equator."""
G0 = 9.80665e-3
"""Standard gravity, in km/s²."""
GM_SUN = 1.32712440018e11
"""km³/s²."""
AU = 149597870.7
"""km."""
P_SUN = 4.56e-6
"""The pressure of sunlight at 1 au, in N/m²."""
C_LIGHT = 299792.458
"""km/s."""
