<mujoco>
  <option timestep="0.01" gravity="0 0 -8.463438975491023" integrator="RK4"/>
  <worldbody>
    <body name="ball">
      <freejoint/>
      <geom type="sphere" size="0.1" mass="6.213586761952917"/>
    </body>
  </worldbody>
</mujoco>
