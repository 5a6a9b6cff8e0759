/* HDF5's registered filter 32015: a chunk is one bare zstd frame that carries its content size. */
#ifndef LM_STORE_ZSTD_FILTER_H
#define LM_STORE_ZSTD_FILTER_H

#include <hdf5.h>

enum { LM_ZSTD_FILTER = 32015 };

extern const H5Z_class2_t lm_zstd_filter;

#endif
