#!/usr/bin/env bash
# What `cudrv run` says of each mistake with an image, a link or a name, in a program of the driver API.
# shellcheck source=c-tests/run/helpers.sh
. watched/helpers.sh

program=("${emulator[@]}" watched/loading)
# row NAME 'SCENE...' PART...
row() { in_parallel "$1" says '' "${@:2}"; }
gpu_row() { in_parallel "$1" on_gpu says '' "${@:2}"; }

entry='.visible .entry k()\n{\nret;\n}'
ptx new.ptx "$entry" 9.5
ptx future.ptx "$entry" 8.7 sm_120
ptx narrow.ptx "$entry" 7.8 sm_75 32
ptx accent.ptx "// caf\xc3\xa9\n$entry"
ptx misspelt.ptx '.visible .entry k()\n{\naddd;\n}'
ptx libdevice.ptx '.extern .func __nv_sqrtf();\n.visible .entry k()\n{\ncall __nv_sqrtf;\nret;\n}'
ptx wgmma.ptx '.visible .entry k()\n{\nwgmma.fence.sync.aligned;\nret;\n}' 8.0 sm_90
ptx suffix.ptx "$entry" 8.7 sm_100a
ptx clean.ptx "$entry"
printf '\xef\xbb\xbf' | cat - "$work/clean.ptx" >"$work/mark.ptx"
iconv -t UTF-16 "$work/clean.ptx" >"$work/wide.ptx"
printf 'architecture {sm_13}\nabiversion {1}\nmodname {cubin}\ncode {\n\tname = k\n}\n' >"$work/text.cubin"
printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n' >"$work/pointer.cubin"
printf '#include <cstdio>\n__global__ void k() {}\n' >"$work/source.cubin"
printf '!<arch>\n' >"$work/archive.cubin"
head -c 900 kernels/cubins/api.sm_90.cubin >"$work/half.cubin"
head -c 900 kernels/api.fatbin >"$work/half.fatbin"
: >"$work/empty.cubin"

row 'a missing file' "load_file $work/none.cubin" "$work/none.cubin" head: 'cuModuleLoad: CUDA_ERROR_FILE_NOT_FOUND (301)'
gpu_row 'a directory' "load_file $work" 'is a directory'
row 'a host object' 'load_file kernels/object.cubin' 'host object' fix: -cubin
row 'an executable' 'load_file watched/loading' 'host executable' fix: -cubin
row 'source code' "load_file $work/source.cubin" 'source code' fix: 'nvcc -cubin'
row 'an archive' "load_file $work/archive.cubin" 'ar archive' fix: -cubin
row 'a Git LFS pointer' "load_file $work/pointer.cubin" 'Git LFS' fix: 'git lfs'
row 'a cubin for sm_1x' "load_file $work/text.cubin" sm_1 fix: rebuild
gpu_row 'a byte-order mark' "load_data $work/mark.ptx" 'byte-order mark' fix: ASCII
row 'UTF-16' "load_file $work/wide.ptx" UTF-16 fix: ASCII
row 'UTF-16 in memory' "load_data $work/wide.ptx" UTF-16 fix: ASCII
row 'an empty image' empty_image 'is empty' fix: 'compute_*'
gpu_row 'half a cubin' "load_file $work/half.cubin" truncated ' 900'
row 'an empty file' "load_file $work/empty.cubin" ' 0 bytes'
row 'code for other GPUs' 'load_data kernels/old_gpus.fatbin' 'sm_75, sm_80' 'is sm_' fix: -arch
row 'a library for other GPUs, freed since' 'look_up_in_library kernels/old_gpus.fatbin' 'sm_75, sm_80' 'is sm_'
row 'a missing kernel image that the program ignores' 'ignore_missing_code kernels/old_gpus.fatbin' 'sm_75, sm_80' \
    head: '(209)' status: 0
row 'a NULL image' null_image '~image.* NULL' all: '!at odds' fix: '!direction of a copy'
row 'PTX text as a path' text_as_path PTX fix: cuModuleLoadData
row 'a target above the GPU' "load_data $work/future.ptx" sm_120 'is sm_'
row 'code for one other GPU alone' "load_data $work/suffix.ptx" sm_100a 'is sm_'
row 'PTX above the driver' "load_data $work/new.ptx" '.version 9.5' 'the driver supports'
row 'PTX outside ASCII' "load_data $work/accent.ptx" ASCII
gpu_row '32-bit PTX' "load_data $work/narrow.ptx" 32-bit
row 'a misspelt instruction' "load_data $work/misspelt.ptx" addd 'line 6'
row 'a misspelt instruction in a library' "look_up_in_library $work/misspelt.ptx" addd 'line 6'
gpu_row 'libdevice' "load_data $work/libdevice.ptx" __nv_sqrtf fix: libdevice
gpu_row 'wgmma' "load_data $work/wgmma.ptx" wgmma fix: sm_90a
row 'an unresolved extern' 'look_up_unlinked kernels/cubins/unresolved.sm_90.cubin' 'defined_elsewhere(float)' fix: link
row 'an unresolved extern in PTX' 'load_file kernels/unresolved.ptx' 'defined_elsewhere(float)' fix: link
row 'an undefined symbol in a link' 'link_file kernels/unresolved.ptx' 'defined_elsewhere(float)' unresolved.ptx all: '!reboot'
row 'a template with no instance' look_up_in_nothing 'scale<float>' fix: nvrtcAddNameExpression
gpu_row 'junk after PTX' junk_after_ptx NUL
row 'PTX at the end of memory' edge_after_ptx head: 'cuModuleLoadData: the program crashed' fix: NUL status: 139
row 'a symbol defined twice' link_twice helper first.ptx second.ptx all: '!reboot'
row 'a source name' 'look_up blur' blur head: 'the program failed' fix: _Z4blurPfi
row 'two instances' 'look_up scale' 'scale<float>' 'scale<double>'
row 'a misspelt global' 'look_up_global tabel' tabel table

hanging_fatbin() {
    # The real driver would spin for ever.
    on_mock watch '' timeout 2 "${program[@]}" load_file "$work/half.fatbin"
    expect_report 'truncated fatbin' ' 900' 'never return' head: 'cuModuleLoad: suspect argument'
}
in_parallel 'half a fatbin, before the driver hangs' hanging_fatbin

wait
