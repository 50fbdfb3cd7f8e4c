<mujoco>
  <option timestep="0.01" gravity="0 0 -10" integrator="RK4"/>
  <worldbody>
    <body name="ball">
      <freejoint/>
      <geom type="sphere" size="0.1" mass="1.051921479155869"/>
    </body>
  </worldbody>
</mujoco>
