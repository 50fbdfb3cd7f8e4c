from robot_sim.cli import main

main()
