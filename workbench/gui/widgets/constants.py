"""Short names for Qt's types and flags. Looking a flag up on `Qt` costs microseconds each time."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt

Index = QModelIndex | QPersistentModelIndex

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
CHOOSE_KEYS = (*ENTER_KEYS, Qt.Key.Key_Space)
