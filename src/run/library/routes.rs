//! Which calls are watched closely, and by what. The names are those of the bindings.

/// Evaluates to the driver's code. Every other function goes by the last rule.
#[rustfmt::skip]
macro_rules! route {
    (cuInit_v1, $call:expr, $flags:tt) => { start_up::init($call) };
    (cuGetProcAddress_v1, $call:expr, $name:tt $out:tt $($rest:tt)*) => { start_up::look_up($call, $name, $out) };
    (cuGetProcAddress_v2, $($all:tt)*) => { route!(cuGetProcAddress_v1, $($all)*) };
    (cuLogsRegisterCallback_v1, $call:expr, $($all:tt)*) => { start_up::read_log($call) };
    (cuLogsCurrent_v1, $call:expr, $($all:tt)*) => { start_up::read_log($call) };

    (cuDevicePrimaryCtxRetain_v1, $call:expr, $out:tt $device:tt) => { contexts::retain($call, $out, $device) };
    (cuDevicePrimaryCtxRelease_v1, $call:expr, $device:tt) => { contexts::release($call, $device) };
    (cuDevicePrimaryCtxRelease_v2, $call:expr, $device:tt) => { contexts::release($call, $device) };
    (cuDevicePrimaryCtxReset_v1, $call:expr, $device:tt) => { contexts::release($call, $device) };
    (cuDevicePrimaryCtxReset_v2, $call:expr, $device:tt) => { contexts::release($call, $device) };
    (cuCtxDestroy_v1, $call:expr, $context:tt) => { contexts::destroy($call, $context) };
    (cuCtxDestroy_v2, $call:expr, $context:tt) => { contexts::destroy($call, $context) };
    (cuEventCreate_v1, $call:expr, $out:tt $flags:tt) => { contexts::create_event($call, $out) };
    (cuEventDestroy_v2, $call:expr, $event:tt) => { contexts::destroy_event($call, $event) };
    (cuEventRecord_v1, $call:expr, $event:tt $stream:tt $($flags:tt)?) => {
        $call.explained(|code| Some(explain::event_record(code, $call.entry.symbol, $event, $stream).into()))
    };
    (cuEventRecordWithFlags_v1, $($all:tt)*) => { route!(cuEventRecord_v1, $($all)*) };

    (cuCtxSynchronize_v1, $call:expr,) => { history::wait_for_context($call, std::ptr::null_mut()) };
    (cuCtxSynchronize_v2, $call:expr, $context:tt) => { history::wait_for_context($call, $context) };
    (cuStreamSynchronize_v1, $call:expr, $stream:tt) => { history::wait_for_stream($call, $stream) };

    (cuMemAlloc_v2, $call:expr, $out:tt $size:tt) => { memory::allocate($call, Origin::Device, $out, $size) };
    (cuMemAllocManaged_v1, $call:expr, $out:tt $size:tt $flags:tt) => { memory::allocate($call, Origin::Device, $out, $size) };
    (cuMemAllocPitch_v2, $call:expr, $out:tt $pitch:tt $width:tt $height:tt $element:tt) => { memory::allocate_pitched($call, $out, $pitch, $height) };
    (cuMemAllocHost_v2, $call:expr, $out:tt $size:tt) => { memory::allocate($call, Origin::Pinned, $out.cast(), $size) };
    (cuMemHostAlloc_v1, $call:expr, $out:tt $size:tt $flags:tt) => { memory::allocate($call, Origin::Pinned, $out.cast(), $size) };
    (cuMemAllocAsync_v1, $call:expr, $out:tt $size:tt $stream:tt) => { memory::allocate_in($call, $stream, $out, $size) };
    (cuMemAllocFromPoolAsync_v1, $call:expr, $out:tt $size:tt $pool:tt $stream:tt) => { memory::allocate_in($call, $stream, $out, $size) };
    (cuMemHostRegister_v2, $call:expr, $start:tt $size:tt $flags:tt) => { memory::map($call, Origin::Registered, $start as u64, $size) };
    (cuMemMap_v1, $call:expr, $start:tt $size:tt $($rest:tt)*) => { memory::map($call, Origin::Mapped, $start, $size) };
    (cuIpcOpenMemHandle_v1, $call:expr, $out:tt $($rest:tt)*) => { memory::import($call, Origin::Imported, $out) };
    (cuIpcOpenMemHandle_v2, $call:expr, $out:tt $($rest:tt)*) => { memory::import($call, Origin::Imported, $out) };
    (cuMemPoolImportPointer_v1, $call:expr, $out:tt $($rest:tt)*) => { memory::import($call, Origin::Pool, $out) };
    (cuMemFree_v2, $call:expr, $start:tt) => { memory::free($call, &[Origin::Device, Origin::Pool], $start) };
    (cuMemFreeAsync_v1, $call:expr, $start:tt $stream:tt) => { memory::free_in($call, $stream, $start) };
    (cuMemFreeHost_v1, $call:expr, $start:tt) => { memory::free($call, &[Origin::Pinned], $start as u64) };
    (cuIpcCloseMemHandle_v1, $call:expr, $start:tt) => { memory::close($call, Origin::Imported, $start) };
    (cuMemHostUnregister_v1, $call:expr, $start:tt) => { memory::close($call, Origin::Registered, $start as u64) };
    (cuMemUnmap_v1, $call:expr, $start:tt $size:tt) => { memory::unmap($call, $start, $size) };

    (cuMemcpy_v1, $call:expr, $to:tt $from:tt $size:tt $($stream:tt)?) => { copies::copy($call, Direction::Unified, $to, $from, $size) };
    (cuMemcpyAsync_v1, $($all:tt)*) => { route!(cuMemcpy_v1, $($all)*) };
    (cuMemcpyHtoD_v2, $call:expr, $to:tt $from:tt $size:tt $($stream:tt)?) => { copies::copy($call, Direction::ToDevice, $to, $from as u64, $size) };
    (cuMemcpyHtoDAsync_v2, $($all:tt)*) => { route!(cuMemcpyHtoD_v2, $($all)*) };
    (cuMemcpyDtoH_v2, $call:expr, $to:tt $from:tt $size:tt) => { copies::copy_and_wait($call, $to as u64, $from, $size) };
    (cuMemcpyDtoHAsync_v2, $call:expr, $to:tt $from:tt $size:tt $stream:tt) => { copies::copy($call, Direction::ToHost, $to as u64, $from, $size) };
    (cuMemcpyDtoD_v2, $call:expr, $to:tt $from:tt $size:tt $($stream:tt)?) => { copies::copy($call, Direction::OnDevice, $to, $from, $size) };
    (cuMemcpyDtoDAsync_v2, $($all:tt)*) => { route!(cuMemcpyDtoD_v2, $($all)*) };
    (cuMemcpyPeer_v1, $call:expr, $to:tt $to_context:tt $from:tt $from_context:tt $size:tt $($stream:tt)?) => { copies::copy($call, Direction::OnDevice, $to, $from, $size) };
    (cuMemcpyPeerAsync_v1, $($all:tt)*) => { route!(cuMemcpyPeer_v1, $($all)*) };
    (cuMemcpy2D_v2, $call:expr, $copy:tt $($stream:tt)?) => { copies::copy_rows($call, $copy) };
    (cuMemcpy2DAsync_v2, $($all:tt)*) => { route!(cuMemcpy2D_v2, $($all)*) };
    (cuMemcpy2DUnaligned_v2, $($all:tt)*) => { route!(cuMemcpy2D_v2, $($all)*) };
    (cuMemsetD8_v2, $call:expr, $to:tt $value:tt $count:tt $($stream:tt)?) => { copies::copy($call, Direction::Fill, $to, 0, $count.saturating_mul(size_of_val(&$value))) };
    (cuMemsetD16_v2, $($all:tt)*) => { route!(cuMemsetD8_v2, $($all)*) };
    (cuMemsetD32_v2, $($all:tt)*) => { route!(cuMemsetD8_v2, $($all)*) };
    (cuMemsetD8Async_v1, $($all:tt)*) => { route!(cuMemsetD8_v2, $($all)*) };
    (cuMemsetD16Async_v1, $($all:tt)*) => { route!(cuMemsetD8_v2, $($all)*) };
    (cuMemsetD32Async_v1, $($all:tt)*) => { route!(cuMemsetD8_v2, $($all)*) };

    (cuTensorMapEncodeTiled_v1, $call:expr, $map:tt $kind:tt $rank:tt $at:tt $dims:tt $strides:tt $tile:tt $($rest:tt)*) => {
        route!(@tensor_map $call, Tile::Box($tile), $map $kind $rank $at $dims $strides $($rest)*)
    };
    (cuTensorMapEncodeIm2col_v1, $call:expr, $map:tt $kind:tt $rank:tt $at:tt $dims:tt $strides:tt $lower:tt $upper:tt $channels:tt $pixels:tt $($rest:tt)*) => {
        route!(@tensor_map $call, Tile::Im2col { channels: $channels, pixels: $pixels, corners: [$lower, $upper] }, $map $kind $rank $at $dims $strides $($rest)*)
    };
    (cuTensorMapEncodeIm2colWide_v1, $call:expr, $map:tt $kind:tt $rank:tt $at:tt $dims:tt $strides:tt $lower:tt $upper:tt $channels:tt $pixels:tt $steps:tt $interleave:tt $mode:tt $($rest:tt)*) => {
        route!(@tensor_map $call, Tile::Im2col { channels: $channels, pixels: $pixels, corners: [std::ptr::null(); 2] }, $map $kind $rank $at $dims $strides $steps $interleave $($rest)*)
    };
    (@tensor_map $call:expr, $tile:expr, $map:tt $kind:tt $rank:tt $at:tt $dims:tt $strides:tt $steps:tt $interleave:tt $swizzle:tt $promotion:tt $fill:tt) => {
        $call.explained(|code| Some(explain::tensor_map(code, $call.entry.symbol, &TensorMap {
            map: $map.addr(), data_type: $kind.0, rank: $rank, address: $at.addr(), dims: $dims, strides: $strides,
            element_strides: $steps, interleave: $interleave.0, swizzle: $swizzle.0, nan_fill: $fill.0 != 0, tile: $tile,
        }).into()))
    };

    (cuModuleLoad_v1, $call:expr, $out:tt $path:tt) => { loading::load_file($call, $path, || Owner::module(*$out)) };
    (cuLibraryLoadFromFile_v1, $call:expr, $out:tt $path:tt $($options:tt)*) => { loading::load_file($call, $path, || Owner::library(*$out)) };
    (cuModuleLoadData_v1, $call:expr, $out:tt $image:tt $($options:tt)*) => { loading::load($call, $image, || Owner::module(*$out)) };
    (cuModuleLoadDataEx_v1, $($all:tt)*) => { route!(cuModuleLoadData_v1, $($all)*) };
    (cuModuleLoadFatBinary_v1, $($all:tt)*) => { route!(cuModuleLoadData_v1, $($all)*) };
    (cuLibraryLoadData_v1, $call:expr, $out:tt $image:tt $($options:tt)*) => { loading::load($call, $image, || Owner::library(*$out)) };
    (cuLibraryGetModule_v1, $call:expr, $out:tt $library:tt) => { loading::module_of($call, $out, Owner::library($library)) };
    (cuModuleUnload_v1, $call:expr, $module:tt) => { loading::unload($call, Owner::module($module)) };
    (cuLibraryUnload_v1, $call:expr, $library:tt) => { loading::unload($call, Owner::library($library)) };
    (cuModuleGetFunction_v1, $call:expr, $out:tt $module:tt $name:tt) => { loading::find_kernel($call, $out.cast(), Owner::module($module), $name) };
    (cuLibraryGetKernel_v1, $call:expr, $out:tt $library:tt $name:tt) => { loading::find_kernel($call, $out.cast(), Owner::library($library), $name) };
    (cuModuleEnumerateFunctions_v1, $call:expr, $out:tt $room:tt $module:tt) => { loading::list_kernels($call, $out.cast(), $room, Owner::module($module)) };
    (cuLibraryEnumerateKernels_v1, $call:expr, $out:tt $room:tt $library:tt) => { loading::list_kernels($call, $out.cast(), $room, Owner::library($library)) };
    (cuKernelGetFunction_v1, $call:expr, $out:tt $kernel:tt) => { loading::function_of($call, $out, $kernel.addr()) };
    (cuModuleGetGlobal_v2, $call:expr, $out:tt $size:tt $module:tt $name:tt) => { loading::find_global($call, $out, $size, Owner::module($module), $name) };
    (cuLibraryGetGlobal_v1, $call:expr, $out:tt $size:tt $library:tt $name:tt) => { loading::find_global($call, $out, $size, Owner::library($library), $name) };
    (cuLibraryGetManaged_v1, $($all:tt)*) => { route!(cuLibraryGetGlobal_v1, $($all)*) };

    (cuLinkCreate_v2, $call:expr, $count:tt $options:tt $values:tt $out:tt) => { links::create($call, $out) };
    (cuLinkAddData_v2, $call:expr, $link:tt $kind:tt $data:tt $size:tt $name:tt $($options:tt)*) => { links::add_data($call, ($link, $kind), ($data, $size), $name) };
    (cuLinkAddFile_v2, $call:expr, $link:tt $kind:tt $path:tt $($options:tt)*) => { links::add_file($call, ($link, $kind), $path) };
    (cuLinkComplete_v1, $call:expr, $link:tt $($outputs:tt)*) => { links::complete($call, $link) };
    (cuLinkDestroy_v1, $call:expr, $link:tt) => { links::destroy($call, $link) };

    (cuLaunchKernel_v1, $call:expr, $function:tt $gx:tt $gy:tt $gz:tt $bx:tt $by:tt $bz:tt $shared:tt $stream:tt $array:tt $extra:tt) => {
        launches::launch($call, launches::Request { function: $function, array: $array, extra: $extra }, || {
            Some(Config { stream: $stream, ..Config::new([$gx, $gy, $gz], [$bx, $by, $bz], $shared) })
        })
    };
    (cuLaunchCooperativeKernel_v1, $call:expr, $function:tt $gx:tt $gy:tt $gz:tt $bx:tt $by:tt $bz:tt $shared:tt $stream:tt $array:tt) => {
        launches::launch($call, launches::Request { function: $function, array: $array, extra: std::ptr::null_mut() }, || {
            Some(Config { stream: $stream, cooperative: true, ..Config::new([$gx, $gy, $gz], [$bx, $by, $bz], $shared) })
        })
    };
    (cuLaunchKernelEx_v1, $call:expr, $config:tt $function:tt $array:tt $extra:tt) => {
        launches::launch($call, launches::Request { function: $function, array: $array, extra: $extra }, || {
            $config.as_ref().map(|config| Config::from_driver(config))
        })
    };
    (cuFuncSetAttribute_v1, $call:expr, $function:tt $attribute:tt $value:tt) => { launches::set_attribute($call, $function, $attribute, $value) };
    (cuKernelSetAttribute_v1, $call:expr, $attribute:tt $value:tt $kernel:tt $device:tt) => { launches::set_attribute($call, $kernel.cast(), $attribute, $value) };

    (cuLaunch_v1, $call:expr, $function:tt) => { legacy::launch($call, $function, [1, 1], std::ptr::null_mut()) };
    (cuLaunchGrid_v1, $call:expr, $function:tt $width:tt $height:tt) => { legacy::launch($call, $function, [$width, $height], std::ptr::null_mut()) };
    (cuLaunchGridAsync_v1, $call:expr, $function:tt $width:tt $height:tt $stream:tt) => { legacy::launch($call, $function, [$width, $height], $stream) };
    (cuParamSeti_v1, $call:expr, $function:tt $offset:tt $value:tt) => { legacy::set_argument($call, $function, $offset, ((&raw const $value).cast(), 4), Setter::Integer) };
    (cuParamSetf_v1, $call:expr, $function:tt $offset:tt $value:tt) => { legacy::set_argument($call, $function, $offset, ((&raw const $value).cast(), 4), Setter::Float) };
    (cuParamSetv_v1, $call:expr, $function:tt $offset:tt $value:tt $size:tt) => { legacy::set_argument($call, $function, $offset, ($value.cast(), $size), Setter::Bytes) };
    (cuParamSetSize_v1, $call:expr, $function:tt $size:tt) => { legacy::set($call, $function, |state| state.staged.get_or_insert_default().size = $size as usize) };
    (cuFuncSetBlockShape_v1, $call:expr, $function:tt $x:tt $y:tt $z:tt) => { legacy::set($call, $function, |state| state.block = Some([$x as u32, $y as u32, $z as u32])) };
    (cuFuncSetSharedSize_v1, $call:expr, $function:tt $size:tt) => { legacy::set($call, $function, |state| state.shared_bytes = $size) };

    (cuGraphAddKernelNode_v1, $call:expr, $out:tt $graph:tt $after:tt $count:tt $node:tt) => { launches::set_node($call, $node, false) };
    (cuGraphAddKernelNode_v2, $call:expr, $out:tt $graph:tt $after:tt $count:tt $node:tt) => { launches::set_node($call, $node.cast(), true) };
    (cuGraphKernelNodeSetParams_v1, $call:expr, $handle:tt $node:tt) => { launches::set_node($call, $node, false) };
    (cuGraphKernelNodeSetParams_v2, $call:expr, $handle:tt $node:tt) => { launches::set_node($call, $node.cast(), true) };
    (cuGraphExecKernelNodeSetParams_v1, $call:expr, $executable:tt $handle:tt $node:tt) => { launches::set_node($call, $node, false).then(|| graphs::changed($executable)) };
    (cuGraphExecKernelNodeSetParams_v2, $call:expr, $executable:tt $handle:tt $node:tt) => { launches::set_node($call, $node.cast(), true).then(|| graphs::changed($executable)) };
    (cuGraphAddNode_v1, $call:expr, $out:tt $graph:tt $after:tt $count:tt $node:tt) => { launches::set_any_node($call, $node) };
    (cuGraphAddNode_v2, $call:expr, $out:tt $graph:tt $after:tt $edges:tt $count:tt $node:tt) => { launches::set_any_node($call, $node) };
    (cuGraphAddNode_v3, $($all:tt)*) => { route!(cuGraphAddNode_v2, $($all)*) };
    (cuStreamBeginCapture_v1, $call:expr, $($all:tt)*) => { graphs::begin_capture($call) };
    (cuStreamBeginCapture_v2, $call:expr, $($all:tt)*) => { graphs::begin_capture($call) };
    (cuStreamBeginCaptureToGraph_v1, $call:expr, $($all:tt)*) => { graphs::begin_capture($call) };
    (cuStreamBeginCaptureToCig_v1, $call:expr, $($all:tt)*) => { graphs::begin_capture($call) };
    (cuStreamBeginRecaptureToGraph_v1, $call:expr, $($all:tt)*) => { graphs::begin_capture($call) };
    (cuStreamEndCapture_v1, $call:expr, $($all:tt)*) => { graphs::end_capture($call) };
    (cuStreamEndCaptureToCig_v1, $call:expr, $($all:tt)*) => { graphs::end_capture($call) };
    (cuGraphInstantiate_v1, $call:expr, $out:tt $graph:tt $($rest:tt)*) => { graphs::instantiate($call, $out, $graph) };
    (cuGraphInstantiate_v2, $($all:tt)*) => { route!(cuGraphInstantiate_v1, $($all)*) };
    (cuGraphInstantiateWithFlags_v1, $($all:tt)*) => { route!(cuGraphInstantiate_v1, $($all)*) };
    (cuGraphInstantiateWithParams_v1, $($all:tt)*) => { route!(cuGraphInstantiate_v1, $($all)*) };
    (cuGraphExecUpdate_v1, $call:expr, $executable:tt $($rest:tt)*) => { $call.plain().then(|| graphs::changed($executable)) };
    (cuGraphExecUpdate_v2, $($all:tt)*) => { route!(cuGraphExecUpdate_v1, $($all)*) };
    (cuGraphExecNodeSetParams_v1, $($all:tt)*) => { route!(cuGraphExecUpdate_v1, $($all)*) };
    (cuGraphExecChildGraphNodeSetParams_v1, $($all:tt)*) => { route!(cuGraphExecUpdate_v1, $($all)*) };
    (cuGraphNodeSetEnabled_v1, $($all:tt)*) => { route!(cuGraphExecUpdate_v1, $($all)*) };
    (cuGraphExecDestroy_v1, $call:expr, $executable:tt) => { graphs::destroy($call, $executable) };
    (cuGraphLaunch_v1, $call:expr, $executable:tt $stream:tt) => { graphs::launch($call, $executable, $stream) };

    ($name:ident, $call:expr, $($argument:tt)*) => { $call.plain() };
}
