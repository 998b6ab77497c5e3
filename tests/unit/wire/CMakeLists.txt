regent_test(wire regent_wire)
