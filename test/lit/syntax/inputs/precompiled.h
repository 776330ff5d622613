#pragma once

#pragma omp begin declare target
inline int line[16] = {1};
#pragma omp end declare target

inline void fetch_odd_elements(int device) {
#pragma omp target update from(line[1 : 8 : 2]) device(device)
}

template <class T>
void fetch_every_fourth(T* cells) {
#pragma omp target update from(cells[2 : 4 : 4])
}
