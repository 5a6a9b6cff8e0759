/* What HDF5 looks for in each library on HDF5_PLUGIN_PATH. */
#include <H5PLextern.h>

#include "store/zstd_filter.h"

H5PL_type_t H5PLget_plugin_type(void) {
    return H5PL_TYPE_FILTER;
}

const void *H5PLget_plugin_info(void) {
    return &lm_zstd_filter;
}
