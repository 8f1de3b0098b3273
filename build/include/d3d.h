/* The Direct3D interfaces that cudaD3D9.h, cudaD3D10.h and cudaD3D11.h point to. They are void, as the
   windows crate gives them, so that no name of ours collides with that crate's. */
#pragma once
#define ID3D10Device void
#define ID3D10Resource void
#define ID3D11Device void
#define ID3D11Resource void
#define IDXGIAdapter void
#define IDirect3DDevice9 void
#define IDirect3DResource9 void
#define IDirect3DVertexBuffer9 void
