<mujoco>
  <option timestep="0.01" gravity="0 0 -11.687475550040798" integrator="RK4"/>
  <worldbody>
    <body name="ball">
      <freejoint/>
      <geom type="sphere" size="0.1" mass="0.23640920441947053"/>
    </body>
  </worldbody>
</mujoco>
