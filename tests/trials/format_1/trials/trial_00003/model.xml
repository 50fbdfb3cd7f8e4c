<mujoco>
  <option timestep="0.01" gravity="0 0 -9.792778365991364" integrator="RK4"/>
  <worldbody>
    <body name="ball">
      <freejoint/>
      <geom type="sphere" size="0.1" mass="0.884086466865025"/>
    </body>
  </worldbody>
</mujoco>
