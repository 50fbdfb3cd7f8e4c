"""The OpenGL backend. Importing its modules loads no OpenGL library."""
