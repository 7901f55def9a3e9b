"""Images and ranges of a world: the ray caster, and OpenGL."""
