extends SceneTree


func describe(node: Node) -> Dictionary:
	var found := {}
	if node is Node3D:
		var b: Basis = node.basis
		found.basis = [b.x.x, b.x.y, b.x.z, b.y.x, b.y.y, b.y.z, b.z.x, b.z.y, b.z.z]
	if node is AnimationPlayer:
		found.animations = node.get_animation_list()
	if node is MeshInstance3D:
		var mesh: ArrayMesh = node.mesh
		found.merge({"points": [], "uv": [], "uv2": [], "bytes": [], "skinned": node.skin != null})
		found.shapes = range(mesh.get_blend_shape_count()).map(mesh.get_blend_shape_name)
		for surface in mesh.get_surface_count():
			var arrays := mesh.surface_get_arrays(surface)
			for point in arrays[Mesh.ARRAY_VERTEX]:
				found.points.append([point.x, point.y, point.z])
			for pair in [["uv", Mesh.ARRAY_TEX_UV], ["uv2", Mesh.ARRAY_TEX_UV2]]:
				for uv in arrays[pair[1]] if arrays[pair[1]] else []:
					found[pair[0]].append([uv.x, uv.y])
			for color in arrays[Mesh.ARRAY_COLOR] if arrays[Mesh.ARRAY_COLOR] else []:
				found.bytes.append([color.r8, color.g8, color.b8, color.a8])
	return found


func _init() -> void:
	var files := {}
	for file in DirAccess.get_files_at("res://"):
		if file.get_extension() == "gdshader":
			files[file] = load(file).get_shader_uniform_list().size()
		elif file.get_extension() in ["fbx", "glb"]:
			var scene: Node = load(file).instantiate()
			files[file] = {}
			for node in scene.find_children("*"):
				files[file][node.name] = describe(node)
			scene.free()
	FileAccess.open("res://found.json", FileAccess.WRITE).store_string(JSON.stringify(files))
	quit()
