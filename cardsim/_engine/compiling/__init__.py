"""What the engine is written with: compiling and its cache, structs, and sets of bits."""
