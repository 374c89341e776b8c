/* Gives an ITT collector's imports their outlets: see callout/outlets.h. No other module's table is
   touched. */
#ifndef SLED_IMPORTS_COLLECTOR_H
#define SLED_IMPORTS_COLLECTOR_H

/* As ordinary code, once the collector is connected. Only the first call does anything. */
void collector_fit_outlets(void);

#endif
